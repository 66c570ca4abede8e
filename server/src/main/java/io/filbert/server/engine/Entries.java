package io.filbert.server.engine;

import io.filbert.failure.JavaHeap;
import io.filbert.protocol.HeapMessageWriter;
import io.filbert.protocol.MessageReader;
import io.filbert.server.buffer.Outbox;
import io.filbert.store.record.EntryRecord;
import io.filbert.store.record.Key;
import io.filbert.store.record.Value;
import org.jspecify.annotations.Nullable;

/** Copies serialized keys and values: into a reply, or to the Java heap for code that runs without a lock. */
public final class Entries {
    private Entries() {}

    /** Adds the entry's value as a frame. Returns false if there is no buffer for it now. */
    public static boolean writeValue(EntryRecord entry, Outbox out) {
        int length = entry.valueLength();
        if (!out.reserve(length)) {
            return false;
        }
        int at = out.frameOf(length);
        entry.copyValue(out.buffer(), at);
        return true;
    }

    public static boolean writeKey(EntryRecord entry, Outbox out) {
        int length = entry.keyLength();
        if (!out.reserve(length)) {
            return false;
        }
        int at = out.frameOf(length);
        entry.copyKey(out.buffer(), at);
        return true;
    }

    public static byte[] keyOf(EntryRecord entry) {
        byte[] copy = JavaHeap.allocate(entry.keyLength());
        entry.copyKey(HeapMessageWriter.littleEndian(copy), 0);
        return copy;
    }

    public static byte[] valueOf(EntryRecord entry) {
        byte[] copy = JavaHeap.allocate(entry.valueLength());
        entry.copyValue(HeapMessageWriter.littleEndian(copy), 0);
        return copy;
    }

    public static byte[] of(Key key) {
        byte[] copy = JavaHeap.allocate(key.length());
        key.copyTo(HeapMessageWriter.littleEndian(copy), 0);
        return copy;
    }

    public static byte[] of(Value value) {
        byte[] copy = JavaHeap.allocate(value.length());
        value.copyTo(HeapMessageWriter.littleEndian(copy), 0);
        return copy;
    }

    public static byte[] nextData(MessageReader message) {
        message.nextData();
        return ofFrame(message);
    }

    public static byte @Nullable [] nextDataOrNull(MessageReader message) {
        return message.skipNull() ? null : nextData(message);
    }

    public static byte[] ofFrame(MessageReader message) {
        byte[] copy = JavaHeap.allocate(message.frameLength());
        message.buffer().get(message.frameOffset(), copy);
        return copy;
    }
}
