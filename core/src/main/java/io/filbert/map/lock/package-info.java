/**
 * The locks on a map's keys. {@code Locks} has the rules. A {@code LockTable} keeps each {@code KeyLock} within the {@code
 * LockBudget}, and {@code RecentUnlocks} recognizes repeated calls.
 */
@NullMarked
package io.filbert.map.lock;

import org.jspecify.annotations.NullMarked;
