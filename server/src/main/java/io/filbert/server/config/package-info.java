/**
 * Reads a member's YAML into immutable records. The YAML keys, all listed in {@code Keys}, are public API; the classes
 * are not.
 */
@NullMarked
package io.filbert.server.config;

import org.jspecify.annotations.NullMarked;
