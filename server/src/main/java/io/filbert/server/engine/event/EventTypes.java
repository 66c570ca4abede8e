package io.filbert.server.engine.event;

/**
 * The types of events, as bits. These are the protocol's for entries, and a structure without entries has its own. An
 * <em>interest</em> is two sets of them in one int: below, the types that are wanted, and above, those that are wanted
 * with their values.
 */
public final class EventTypes {
    public static final int ADDED = 1;
    public static final int REMOVED = 2;
    public static final int UPDATED = 4;
    public static final int EVICTED = 8;
    public static final int EXPIRED = 16;
    public static final int EVICTED_ALL = 32;
    public static final int CLEARED = 64;
    public static final int MERGED = 128;

    /** Any change, as a near cache hears of it. It is also the interest of one. */
    public static final int INVALIDATION = 256;

    public static final int LOADED = 512;

    /** The end of a write that its client waits to see among its events. No other client hears of it. */
    public static final int COMPLETED = 1 << 12;

    private static final int VALUES_SHIFT = 16;

    private EventTypes() {}

    public static int interest(int wantedTypes, boolean withValues) {
        int types = wantedTypes & ((INVALIDATION - 1) | LOADED);
        return withValues ? types | (types << VALUES_SHIFT) : types;
    }

    static boolean wantsValues(int interest, int types) {
        return ((interest >>> VALUES_SHIFT) & types) != 0;
    }
}
