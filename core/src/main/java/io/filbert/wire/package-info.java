/**
 * Writes and reads records as Protocol Buffers messages, so that a release can add fields that the one before skips. The
 * records are the schema, which spares a generated class and two conversions for each. It is not public API.
 *
 * <pre>
 * A record             is a message. Its components are the fields 1, 2, 3 and so on, so add new ones at the end.
 * A sealed interface   is a message with one field set, which has the Tag of the record as its number.
 * A List or a Map      is a repeated field, or a map field.
 * An enum              is the name of its constant.
 * A UUID               is 16 bytes.
 * A Shared record      is a number from 1 that points into field 1000 of the outermost message.
 * </pre>
 *
 * A field that is missing reads as zero, false or empty, or as null if it is {@code Nullable}. Those values are not
 * written, so a new field changes no bytes until it is used. Any other field is required.
 */
@NullMarked
package io.filbert.wire;

import org.jspecify.annotations.NullMarked;
