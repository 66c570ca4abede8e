/** The suites that measure lone servers over loopback. */
@NullMarked
package io.filbert.bench.member;

import org.jspecify.annotations.NullMarked;
