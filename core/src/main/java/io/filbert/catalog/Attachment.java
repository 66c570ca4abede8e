package io.filbert.catalog;

import java.nio.ByteBuffer;

/**
 * Something that a client has given to one object, and that every member has to know, such as a map's interceptor. It ends
 * with its object.
 *
 * @param bytes only the structure understands them. Readers take a duplicate
 */
public record Attachment(String id, ByteBuffer bytes) {
    public static final int MAX_PER_OBJECT = 16;
    public static final int MAX_BYTES = 64 << 10;

    /** Of all objects together, since a snapshot of the catalog is one message. */
    public static final int MAX_TOTAL_BYTES = 4 << 20;

    long cost() {
        return (long) id.length() + bytes.remaining();
    }
}
