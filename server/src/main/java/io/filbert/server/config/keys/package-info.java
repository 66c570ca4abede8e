/**
 * Every key that a file may hold, and its meaning. {@code Keys} is the root, and each section has a class that declares its
 * keys, reads them from a {@code Block} into a record, and writes them back for {@code check-config}.
 */
@NullMarked
package io.filbert.server.config.keys;

import org.jspecify.annotations.NullMarked;
