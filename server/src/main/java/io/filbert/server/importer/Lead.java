package io.filbert.server.importer;

/** A key that is to be looked at, and why. It never carries a value, which might be out of date by the time of its use. */
@SuppressWarnings("ArrayRecordComponent")
record Lead(MapPair map, byte[] key, Ledger.Id id, Origin origin) {
    enum Origin {
        SOURCE_SCAN,
        TARGET_SCAN,
        EVENT,

        /** An event that says that the entry was removed. */
        REMOVAL_EVENT,

        EVICTION_EVENT
    }

    Lead(MapPair map, byte[] key, Origin origin) {
        this(map, key, map.idOf(key), origin);
    }
}
