package io.filbert.server.importer;

import io.filbert.client.internal.map.RawMap;
import io.filbert.protocol.Data;
import io.filbert.protocol.HeapMessageWriter;
import java.nio.ByteBuffer;

/** The maps of one name on both sides. */
final class MapPair {
    final String name;
    final RawMap source;
    final RawMap target;

    /** Whether entries that the import finds in the target give way to the source's. */
    boolean isReplacing;

    /** Whether the target has the map, and the import listens to the source's if it is to. */
    boolean isOpen;

    private final int number;

    MapPair(int number, String name, RawMap source, RawMap target) {
        this.number = number;
        this.name = name;
        this.source = source;
        this.target = target;
    }

    /** Equal keys with different partition keys are different entries. */
    Ledger.Id idOf(byte[] key) {
        int partitionHash = Data.partitionHash(HeapMessageWriter.littleEndian(key), 0, key.length);
        ByteBuffer digest = Digest.of(((long) number << Integer.SIZE) | Integer.toUnsignedLong(partitionHash), key);
        return new Ledger.Id(digest.getLong() | 1, digest.getInt());
    }
}
