package io.filbert.client.serialization;

import java.io.IOException;

/** A serializer that writes an object field by field. */
public non-sealed interface StreamSerializer<T> extends Serializer<T> {
    /** Writes an object. */
    void write(ObjectDataOutput out, T object) throws IOException;

    /** Reads exactly what {@link #write} has written. */
    T read(ObjectDataInput in) throws IOException;
}
