package io.filbert.object;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.CharacterCodingException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The bytes of an object's name. A thread reuses one instance to look objects up without making a string. */
public final class NameKey {
    public static final int MAX_BYTES = 1024;

    private final long[] words;
    private int length;
    private int hash;

    public NameKey() {
        words = new long[MAX_BYTES / Long.BYTES];
    }

    private NameKey(NameKey original) {
        words = Arrays.copyOf(original.words, original.wordCount());
        length = original.length;
        hash = original.hash;
    }

    /** Takes the name from a little-endian buffer. */
    public NameKey set(ByteBuffer buffer, int offset, int bytes) {
        if (bytes > MAX_BYTES) {
            throw new ObjectRefusedException("A name can have at most " + MAX_BYTES + " bytes, not " + bytes);
        }
        length = bytes;
        long mixed = bytes;
        for (int at = 0; at < bytes; at += Long.BYTES) {
            long word = wordAt(buffer, offset + at, bytes - at);
            words[at / Long.BYTES] = word;
            mixed = Long.rotateLeft((mixed ^ word) * 0x9e3779b97f4a7c15L, 32);
        }
        hash = (int) mixed;
        return this;
    }

    public NameKey set(String name) {
        byte[] bytes = name.getBytes(UTF_8);
        return set(ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN), 0, bytes.length);
    }

    /** Whether {@link #set} would make this name of these bytes. */
    boolean matches(ByteBuffer buffer, int offset, int bytes) {
        boolean same = bytes == length;
        for (int at = 0; same && at < bytes; at += Long.BYTES) {
            same = words[at / Long.BYTES] == wordAt(buffer, offset + at, bytes - at);
        }
        return same;
    }

    /** A copy that will never change, for use as a key. */
    public NameKey freeze() {
        return new NameKey(this);
    }

    /** Throws {@link ObjectRefusedException} if the bytes are not UTF-8. */
    public String decode() {
        ByteBuffer bytes = ByteBuffer.allocate(wordCount() * Long.BYTES).order(ByteOrder.LITTLE_ENDIAN);
        bytes.asLongBuffer().put(words, 0, wordCount());
        try {
            return UTF_8.newDecoder().decode(bytes.limit(length)).toString();
        } catch (CharacterCodingException e) {
            throw new ObjectRefusedException("A name must be UTF-8");
        }
    }

    @Override
    public boolean equals(@Nullable Object other) {
        if (!(other instanceof NameKey name) || length != name.length) {
            return false;
        }
        for (int i = wordCount() - 1; i >= 0; i--) {
            if (words[i] != name.words[i]) {
                return false;
            }
        }
        return true;
    }

    @Override
    public int hashCode() {
        return hash;
    }

    private int wordCount() {
        return (length + Long.BYTES - 1) / Long.BYTES;
    }

    private static long wordAt(ByteBuffer buffer, int offset, int bytes) {
        if (bytes >= Long.BYTES) {
            return buffer.getLong(offset);
        }
        if (buffer.limit() - offset >= Long.BYTES) {
            return buffer.getLong(offset) & ((1L << (bytes * Byte.SIZE)) - 1);
        }
        long word = 0;
        for (int i = 0; i < bytes; i++) {
            word |= (buffer.get(offset + i) & 0xffL) << (i * Byte.SIZE);
        }
        return word;
    }
}
