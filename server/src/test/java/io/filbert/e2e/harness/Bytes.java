package io.filbert.e2e.harness;

import java.io.ByteArrayOutputStream;
import java.util.SplittableRandom;

/** Test values that can be made again from a seed instead of being kept. */
public final class Bytes {
    public static final int KIB = 1024;
    public static final int MIB = 1024 * KIB;

    private Bytes() {}

    public static byte[] random(long seed, int size) {
        var bytes = new byte[size];
        new SplittableRandom(seed).nextBytes(bytes);
        return bytes;
    }

    public static byte[] concat(byte[]... parts) {
        var out = new ByteArrayOutputStream();
        for (byte[] part : parts) {
            out.writeBytes(part);
        }
        return out.toByteArray();
    }
}
