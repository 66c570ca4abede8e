package io.filbert.query.read;

import io.filbert.query.value.Cell;

/** Receives the values of an attribute, one by one. */
public interface ValueSink {
    /** Returns true to hear no more. The cell is valid only during the call. */
    boolean accept(Cell cell, EntryReader reader);
}
