package io.filbert.query;

import io.filbert.map.index.IndexSpec;
import io.filbert.map.index.Indexer;
import io.filbert.map.index.Terms;
import io.filbert.protocol.RequestException;
import io.filbert.query.read.AttributePath;
import io.filbert.query.read.EntryReader;
import io.filbert.query.read.NeedsUserCode;
import io.filbert.store.record.EntryRecord;
import io.filbert.store.record.Key;
import io.filbert.store.record.Value;
import java.util.function.Function;

/** Files a map's entries by their attributes. Those that need user code or are malformed count as unreadable. */
final class AttributeIndexer implements Indexer {
    private final String map;
    private final IndexSpec spec;
    private final ThreadLocal<EntryReader> readers;
    private final AttributePath[] paths;

    AttributeIndexer(
            String map, IndexSpec spec, ThreadLocal<EntryReader> readers, Function<String, AttributePath> paths) {
        this.map = map;
        this.spec = spec;
        this.readers = readers;
        this.paths = spec.attributes().stream().map(paths).toArray(AttributePath[]::new);
    }

    @Override
    public IndexSpec spec() {
        return spec;
    }

    @Override
    public void addTerms(EntryRecord entry, Terms terms) {
        addTerms(readers.get().of(map, entry), terms);
    }

    @Override
    public void addTerms(Key key, Value value, Terms terms) {
        addTerms(readers.get().of(map, key, value), terms);
    }

    private void addTerms(EntryReader reader, Terms terms) {
        try {
            if (!reader.indexRow.addRows(reader, paths, spec.sorted(), terms)) {
                terms.addUnreadable();
            }
        } catch (NeedsUserCode | RequestException leftToTheQuery) {
            terms.addUnreadable();
        }
    }
}
