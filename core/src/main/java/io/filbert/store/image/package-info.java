/**
 * The streams through which the parts of a stopped member write down what only the Java heap knows, and read it in the
 * next process. Each part has a {@code save} and a {@code load} that go through the same fields in the same order.
 */
@NullMarked
package io.filbert.store.image;

import org.jspecify.annotations.NullMarked;
