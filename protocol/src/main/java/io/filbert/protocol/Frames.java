package io.filbert.protocol;

/**
 * The layout of a message: a run of little-endian frames, of which the last has {@link #FINAL}.
 *
 * <pre>
 * frame:                    | length, this header included: 4 | flags: 2 | content |
 * first frame of a request: | type: 4 | correlation id: 8 | partition: 4   | fixed-size parameters |
 * ... of a response:        | type: 4 | correlation id: 8 | backup acks: 1 | fixed-size parameters |
 * ... of a fragment:        | fragment id: 8 |
 * </pre>
 *
 * An event begins like a request. Parameters of variable size follow as frames of their own.
 */
public final class Frames {
    public static final int HEADER_BYTES = 6;
    public static final int FLAGS_OFFSET = 4;

    public static final int BEGIN_FRAGMENT = 1 << 15;
    public static final int END_FRAGMENT = 1 << 14;
    public static final int UNFRAGMENTED = BEGIN_FRAGMENT | END_FRAGMENT;
    public static final int FINAL = 1 << 13;
    public static final int BEGIN_STRUCTURE = 1 << 12;
    public static final int END_STRUCTURE = 1 << 11;
    public static final int NULL = 1 << 10;
    public static final int EVENT = 1 << 9;

    /** Filbert's own, between members: the request has waited for a database on a former owner of its partition. */
    public static final int MOVED = 1;

    // Positions from the start of a message.
    public static final int TYPE_OFFSET = HEADER_BYTES;
    public static final int CORRELATION_ID_OFFSET = TYPE_OFFSET + Integer.BYTES;
    public static final int PARTITION_OFFSET = CORRELATION_ID_OFFSET + Long.BYTES;
    public static final int REQUEST_HEADER_BYTES = PARTITION_OFFSET + Integer.BYTES;
    public static final int RESPONSE_HEADER_BYTES = PARTITION_OFFSET + 1;
    public static final int FRAGMENT_HEADER_BYTES = HEADER_BYTES + Long.BYTES;

    /** A null marker and two longs. */
    public static final int UUID_BYTES = 17;

    public static final int NO_PARTITION = -1;

    private Frames() {}
}
