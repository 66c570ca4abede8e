package io.filbert.client.serialization;

/** Turns objects of one class into bytes and back. It is called from many threads at once. */
public sealed interface Serializer<T> permits ByteArraySerializer, StreamSerializer {
    /** Returns the positive number that marks these bytes. Every client of the map has to use the same. */
    int getTypeId();
}
