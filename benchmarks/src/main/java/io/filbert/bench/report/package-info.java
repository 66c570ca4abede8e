/** Figures from several rounds, and the tables, charts and verdicts that show them. */
@NullMarked
package io.filbert.bench.report;

import org.jspecify.annotations.NullMarked;
