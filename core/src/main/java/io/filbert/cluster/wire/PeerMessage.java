package io.filbert.cluster.wire;

import io.filbert.cluster.port.Links;
import io.filbert.cluster.table.ClusterMember;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The format of messages on peer links, and a reusable header for sending them. An instance is for one thread or lock.
 *
 * <pre>
 * 0      1           5       9               33     34      35
 * | type | partition | epoch | 3 long fields | sync | total | payload ...
 *
 * type         fields                              payload
 * RECORD       SEQUENCE, PREVIOUS, STABLE          one effect, of a map with these sync and total backups
 * PROBE        -, PREVIOUS, STABLE
 * RESEND       POSITION
 * ACKS         FREE_BYTES, SHORT_BYTES, SENT_NANOS (int partition, int epoch, long position) ...
 *              In place of the epoch it has the allowance.
 * COPY_OFFER   OFFSET, BYTES to expect, WANTS_SYNC
 * COPY_DATA    OFFSET                              a chunk or one effect
 * COPY_NOTE    OFFSET                              the owner's note in a comparison
 * COPY_REPLY   OFFSET after that note              the learner's note
 * COPY_ACK     OFFSET, SYNCED, HAS_LEFTOVERS
 * COPY_FAILED  LACKS_ROOM
 * CALL         ID                                  the request
 * ANSWER       ID, OUTCOME                         the response
 * OFFER        ID, SIDE_SIZE                       a chunk
 * ROOM_WANTED  ROUND, BYTES or 0
 * ROOM_KEPT    ROUND, BYTES
 * NO_ROOM      FREE_BYTES, FOR_RECORD
 * ENTRY_WANTED ID                                  what names a damaged entry
 * ENTRY        ID                                  the answer
 * INSPECT
 * INSPECTED    PROGRESS
 * </pre>
 */
public final class PeerMessage {
    public static final byte RECORD = 1;
    public static final byte PROBE = 2;
    public static final byte RESEND = 3;
    public static final byte ACKS = 4;
    public static final byte COPY_OFFER = 5;
    public static final byte COPY_DATA = 6;
    public static final byte COPY_ACK = 7;
    public static final byte COPY_FAILED = 8;
    public static final byte CALL = 9;
    public static final byte ANSWER = 10;
    public static final byte OFFER = 11;
    public static final byte ROOM_WANTED = 12;
    public static final byte ROOM_KEPT = 13;
    public static final byte NO_ROOM = 14;
    public static final byte ENTRY_WANTED = 15;
    public static final byte ENTRY = 16;
    public static final byte INSPECT = 17;
    public static final byte INSPECTED = 18;
    public static final byte COPY_NOTE = 19;
    public static final byte COPY_REPLY = 20;

    public static final int PARTITION = 1;
    static final int EPOCH = 5;
    public static final int FIELDS = 9;
    static final int SYNC = 33;
    static final int TOTAL = 34;
    public static final int HEADER_BYTES = 35;
    public static final int ACK_BYTES = 16;

    /** The long fields of a header. Each type has some of them, as the table above says. */
    public enum Field {
        SEQUENCE(0),
        /** The sequence number of the record that was sent before. */
        PREVIOUS(1),
        /** The sequence number up to which every replica has everything. */
        STABLE(2),
        POSITION(0),
        FREE_BYTES(0),
        /** What the sender asks the owners of its backups to evict. */
        SHORT_BYTES(1),
        SENT_NANOS(2),
        OFFSET(0),
        BYTES(1),
        WANTS_SYNC(2),
        /** The offset up to which a learner would keep a copy through a power cut, if it stores anything. */
        SYNCED(1),
        HAS_LEFTOVERS(2),
        LACKS_ROOM(0),
        /** Matches a call, an offer or a question with its answer. */
        ID(0),
        OUTCOME(1),
        SIDE_SIZE(1),
        ROUND(0),
        FOR_RECORD(1),
        PROGRESS(0);

        /** Which of the three it is. */
        public final int index;

        Field(int index) {
            this.index = index;
        }

        /** Its place in the header. */
        public int offset() {
            return FIELDS + index * Long.BYTES;
        }
    }

    public static final byte[] NO_PAYLOAD = {};

    private final Links links;
    private final byte[] bytes = new byte[HEADER_BYTES];
    private final ByteBuffer header = ByteBuffer.wrap(bytes);
    private int partition;

    public PeerMessage(Links links) {
        this.links = links;
    }

    public PeerMessage start(byte type, int forPartition, int epoch) {
        partition = forPartition;
        header.put(0, type).putInt(PARTITION, forPartition).putInt(EPOCH, epoch);
        return this;
    }

    /** Sets the type's fields, in the order of the table above. */
    public PeerMessage put(long first, long second, long third) {
        header.putLong(FIELDS, first).putLong(FIELDS + Long.BYTES, second).putLong(FIELDS + 2 * Long.BYTES, third);
        return this;
    }

    public PeerMessage putBackups(int sync, int total) {
        header.put(SYNC, (byte) sync).put(TOTAL, (byte) total);
        return this;
    }

    public void send(ClusterMember to) {
        send(to, NO_PAYLOAD, 0);
    }

    /** Returns false if the message was discarded for certain. */
    public boolean send(ClusterMember to, byte[] payload, int length) {
        return links.send(to, partition, bytes, HEADER_BYTES, payload, length);
    }

    /** Returns null if the call was discarded for certain. */
    public Links.@Nullable Recallable sendCall(ClusterMember to, byte[] request) {
        return links.sendCall(to, partition, bytes.clone(), request);
    }

    /** Copies a payload that must outlive its buffer, which is left as it was. */
    public static byte[] copyOf(ByteBuffer payload) {
        byte[] copy = new byte[payload.remaining()];
        payload.get(payload.position(), copy);
        return copy;
    }
}
