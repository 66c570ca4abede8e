package io.filbert.map.index;

import io.filbert.store.record.EntryRecord;
import io.filbert.store.record.Key;
import io.filbert.store.record.Value;

/**
 * Says under which rows one index of one map files an entry. Maps do not know what attributes are, so it is supplied
 * from above. Thread-safe. It never fails: what it cannot read, it files under {@link Terms#addUnreadable}.
 */
public interface Indexer {
    IndexSpec spec();

    void addTerms(EntryRecord entry, Terms terms);

    void addTerms(Key key, Value value, Terms terms);
}
