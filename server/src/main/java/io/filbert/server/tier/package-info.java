/** The threads that move entries between tiers, and changes of capacity. */
@NullMarked
package io.filbert.server.tier;

import org.jspecify.annotations.NullMarked;
