package io.filbert.query;

/** Receives the values of an attribute, one by one. */
interface Sink {
    /** Returns true to hear no more. The cell is valid only during the call. */
    boolean accept(Cell cell, Reading reading);
}
