/**
 * A member's settings, as immutable records that are checked and have their defaults filled in. {@code MemberConfig} is the
 * root. The keys of a file are public API; these classes are not.
 */
@NullMarked
package io.filbert.server.config;

import org.jspecify.annotations.NullMarked;
