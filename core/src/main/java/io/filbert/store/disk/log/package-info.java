/**
 * An append-only log of compressed blocks on a disk. It knows entries only as bytes with a fingerprint; the index that
 * points at them is the store's. It follows MyNVM (Eisenman and others, EuroSys 2018).
 */
@NullMarked
package io.filbert.store.disk.log;

import org.jspecify.annotations.NullMarked;
