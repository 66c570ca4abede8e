/**
 * The operator's classes: entry processors, attribute extractors and the values that they work on. They are loaded
 * apart from the member's, run on threads of their own, and are reached only through the {@link
 * io.filbert.server.usercode.Adapter}, in serialized form.
 */
@NullMarked
package io.filbert.server.usercode;

import org.jspecify.annotations.NullMarked;
