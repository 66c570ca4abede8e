/**
 * Reads the attributes of serialized entries without their classes. An {@code EntryReader} follows an {@code
 * AttributePath} with the reader for the entry's format, and gives each value to a {@code ValueSink}. {@code Input} and
 * {@code Output} read and write whole objects.
 */
@NullMarked
package io.filbert.query.read;

import org.jspecify.annotations.NullMarked;
