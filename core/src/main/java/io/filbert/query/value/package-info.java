/** One value of an attribute, held in a {@code Cell}: its kind, its order, and how operands are converted to it. */
@NullMarked
package io.filbert.query.value;

import org.jspecify.annotations.NullMarked;
