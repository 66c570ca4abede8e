package io.filbert.server.importer;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;

/** Names every key of one map, a batch at a time: first the source's, then those of the target that are left. */
final class Walk {
    private static final int FETCH_SIZE = 256;
    private static final int MAX_KEY_BYTES = 1 << 20;

    private final MapPair map;

    /** Walks are numbered in the order in which they begin. */
    private final int number;

    private final Side source;
    private final Side target;
    private final Ledger ledger;
    private final Iterator<byte[]> sourceKeys;
    private final Iterator<byte[]> targetKeys;
    private boolean isInSource = true;
    private boolean isDone;
    private long keysInSource;

    Walk(MapPair map, int number, Side source, Side target, Ledger ledger) {
        this.map = map;
        this.number = number;
        this.source = source;
        this.target = target;
        this.ledger = ledger;
        sourceKeys = map.source.keys(FETCH_SIZE);
        targetKeys = map.target.keys(FETCH_SIZE);
    }

    boolean isDone() {
        return isDone;
    }

    long keysInSource() {
        return keysInSource;
    }

    /** The batch may be empty before the end. */
    List<Lead> next() {
        if (isInSource) {
            List<Lead> leads = source.ask(() -> take(sourceKeys, Lead.Origin.SOURCE_SCAN));
            isInSource = !leads.isEmpty();
            keysInSource += leads.size();
            return leads;
        }
        List<Lead> leads = target.ask(() -> take(targetKeys, Lead.Origin.TARGET_SCAN));
        isDone = leads.isEmpty();
        leads.removeIf(lead -> ledger.get(lead.id()).stamp >= number);
        return leads;
    }

    private List<Lead> take(Iterator<byte[]> keys, Lead.Origin origin) {
        List<Lead> leads = new ArrayList<>();
        for (long bytes = 0; leads.size() < Reader.MAX_KEYS && bytes < MAX_KEY_BYTES && keys.hasNext(); ) {
            byte[] key = keys.next();
            bytes += key.length;
            leads.add(new Lead(map, key, origin));
        }
        return leads;
    }
}
