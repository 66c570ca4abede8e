package io.filbert.store.image;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;

/** Reads what an {@link ImageOutput} wrote. It trusts the lengths, so check the bytes' sum first. */
public final class ImageInput extends DataInputStream {
    public ImageInput(InputStream source) {
        super(new BufferedInputStream(source, 64 << 10));
    }

    public long[] readLongs() throws IOException {
        long[] values = new long[readInt()];
        ByteBuffer.wrap(readNBytes(values.length * Long.BYTES)).asLongBuffer().get(values);
        return values;
    }

    public byte[] readArray() throws IOException {
        return readNBytes(readInt());
    }

    public String readText() throws IOException {
        return new String(readArray(), UTF_8);
    }
}
