package io.filbert.client.serialization;

import java.io.IOException;

/** A serializer that makes an array, as Protobuf and most other libraries do. */
public non-sealed interface ByteArraySerializer<T> extends Serializer<T> {
    /** Returns an object's bytes. */
    byte[] write(T object) throws IOException;

    /** Returns the object that these bytes were written for. */
    T read(byte[] buffer) throws IOException;
}
