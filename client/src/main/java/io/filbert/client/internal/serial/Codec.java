package io.filbert.client.internal.serial;

import java.io.IOException;

/** The payload of one type id. */
record Codec<T>(int typeId, Writer<T> writer, Reader<T> reader) {
    interface Writer<T> {
        void write(Output out, T value) throws IOException;
    }

    interface Reader<T> {
        T read(Input in) throws IOException;
    }

    @SuppressWarnings("unchecked") // It was looked up by the value's class.
    void write(Output out, Object value) throws IOException {
        writer.write(out, (T) value);
    }
}
