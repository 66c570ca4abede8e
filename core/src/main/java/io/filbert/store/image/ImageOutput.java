package io.filbert.store.image;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;

/** Adds arrays, each after its length, to the JDK's encoding. */
public final class ImageOutput extends DataOutputStream {
    public ImageOutput(OutputStream target) {
        super(new BufferedOutputStream(target, 64 << 10));
    }

    public void writeLongs(long[] values) throws IOException {
        writeInt(values.length);
        for (long value : values) {
            writeLong(value);
        }
    }

    public void writeArray(byte[] bytes) throws IOException {
        writeInt(bytes.length);
        write(bytes);
    }

    public void writeText(String text) throws IOException {
        writeArray(text.getBytes(UTF_8));
    }
}
