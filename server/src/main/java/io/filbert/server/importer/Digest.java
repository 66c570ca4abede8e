package io.filbert.server.importer;

import io.filbert.protocol.Data;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;

/** Fingerprints of serialized keys and values. */
final class Digest {
    private static final ThreadLocal<MessageDigest> SHA = ThreadLocal.withInitial(() -> {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    });

    private Digest() {}

    /** Leaves out the data's partition hash, which a member need not keep as it came. */
    static ByteBuffer of(long prefix, byte[] data) {
        MessageDigest sha = SHA.get();
        sha.update(ByteBuffer.allocate(Long.BYTES).putLong(prefix).array());
        sha.update(data, Data.TYPE_OFFSET, data.length - Data.TYPE_OFFSET);
        return ByteBuffer.wrap(sha.digest());
    }
}
