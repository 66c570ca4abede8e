/**
 * The stored form of an entry, and reusable views of keys, values and records. A record that is too long for a slot lies
 * in {@code Chains}.
 */
@NullMarked
package io.filbert.store.record;

import org.jspecify.annotations.NullMarked;
