/** Members for JUnit 5 tests. Begin with {@link io.filbert.embedded.junit.FilbertTest}. Public API. */
@NullMarked
package io.filbert.embedded.junit;

import org.jspecify.annotations.NullMarked;
