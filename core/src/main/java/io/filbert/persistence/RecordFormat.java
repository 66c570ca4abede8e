package io.filbert.persistence;

/**
 * What the frames of the log hold. This is a lasting format: a change needs a new version of the log.
 *
 * <pre>
 * frame:    | section | section | ...
 * section:  | record bytes: 4 | flags: 1 | time of day: 8 | record | record | ...
 * record:   | kind: 1 | partition | body bytes | body |
 *
 * NAME                        | type code: 1 | name |
 * PUT to STATE                | object | version | [times] | key bytes | key | value |
 * MARK, COPY_BEGIN            | epoch | index* | position* | cause of damage |
 * POSITION                    | position* |
 * COPY_END                    nothing
 *
 * times:    | present: 1 | made at* | [ttl*] [max-idle*] [ttl remaining*] [time remaining*]
 *                                   | [created*] [updated*] [last access*] [hits*] |
 * </pre>
 *
 * Fields with a size are little-endian. The others are varints of seven bits a byte, the lowest first, and those with a
 * star have their sign in the lowest bit. Texts are UTF-8, and keys and values are as clients serialize them. The last
 * field of a body takes the rest of it.
 *
 * <p>A section stands alone: its names are numbered from 0 as they come, and {@code object} is such a number. The bits
 * of {@code present}, from the lowest, say which fields follow. Times are milliseconds. Moments count from the section's
 * time of day, and what remains counts from {@code made at}. {@link #STATE} has the structure's own kind as its version.
 */
final class RecordFormat {
    static final int SECTION_FLAGS_OFFSET = 4;
    static final int SECTION_TIME_OFFSET = 5;
    static final int SECTION_HEADER_BYTES = 13;

    // The flags of a section.
    /** It has records of some object. */
    static final int HAS_EFFECTS = 1;
    /** It has records that make earlier ones obsolete. A survey reads no other section. */
    static final int HAS_BOUNDARIES = 2;
    /** The member has stopped cleanly, if no section follows. */
    static final int STOP = 4;

    static final int NAME = 1;
    static final int PUT = 2;
    static final int REMOVE = 3;
    /** A read has put an idle deadline off. */
    static final int TOUCH = 4;
    /** A clear that has spared locked entries. */
    static final int CLEAR = 5;
    /** A clear that has left no entry. */
    static final int EMPTY = 6;
    /** The entries and the state of an object in this partition are gone. */
    static final int DROP = 7;
    /** Likewise, and so is the state that belongs to no partition. */
    static final int DESTROY = 8;

    static final int STATE = 9;
    static final int MARK = 10;
    static final int POSITION = 11;
    /** A mark too. If the end follows, the records from here on are all that the partition needs. */
    static final int COPY_BEGIN = 12;

    static final int COPY_END = 13;

    // The rest of the kind's byte.
    static final int KIND_MASK = 0x3f;
    /** It was applied to a complete partition, so a version above 0 or a removal proves that the key was present. */
    static final int IN_STEP = 0x40;

    static final int HAS_TIMES = 0x80;

    // The bits of "present".
    static final int TTL = 1;
    static final int MAX_IDLE = 2;
    static final int TTL_REMAINING = 4;
    static final int REMAINING = 8;
    static final int CREATED = 16;
    static final int UPDATED = 32;
    static final int LAST_ACCESS = 64;
    static final int HITS = 128;

    private RecordFormat() {}

    static boolean isEffect(int kind) {
        return kind >= PUT && kind <= STATE;
    }

    /** Whether no entry of its object and partition is left after it. */
    static boolean leavesNoEntry(int kind) {
        return kind >= EMPTY && kind <= DESTROY;
    }
}
