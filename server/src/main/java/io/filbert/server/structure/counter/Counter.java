package io.filbert.server.structure.counter;

import io.filbert.cluster.table.Standing;
import io.filbert.object.Outcome;
import io.filbert.protocol.ErrorCode;
import io.filbert.protocol.RequestException;
import io.filbert.server.structure.shared.BlockSettings;
import io.filbert.server.structure.shared.ItemKey;
import io.filbert.server.structure.shared.ItemNumbers;
import io.filbert.server.structure.shared.Mix;
import io.filbert.server.structure.shared.NumberedObject;
import io.filbert.server.structure.shared.Words;
import io.filbert.store.Shard;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/**
 * One counter on this member. It has one <em>main</em> part, and one more for each time that a side without a majority has
 * changed it. So no two sides write to the same part, and a merge only has to add those that the winner lacks.
 *
 * <pre>
 * under the part's number: | sum | count of changes | is main |
 * </pre>
 */
final class Counter extends NumberedObject {
    /** Every call reads them all, and carries a number for each. */
    private static final int MAX_PARTS = 256;

    record Part(long number, long sum, long changes, boolean isMain) {}

    Counter(Identity identity, BlockSettings settings, Function<Shard, ItemKey> keys) {
        super(identity, settings, keys);
    }

    List<Part> parts(int partition, Words words) {
        List<Part> parts = new ArrayList<>(1);
        if (size(partition) == 0) {
            return parts;
        }
        ItemNumbers all = numbers(partition);
        for (long number = all.after(ItemNumbers.NONE); number != ItemNumbers.NONE; number = all.after(number)) {
            long[] part = words.read(this, number);
            if (part != null) {
                parts.add(new Part(number, part[0], part[1], part[2] != 0));
            }
        }
        return parts;
    }

    /** Adds to this side's part, both in the list and in the store. */
    Outcome add(long delta, List<Part> parts, Standing standing, long nowMillis, Words words) {
        boolean isMain = standing.hasMajority();
        // A main part that is made anew must not pass for the one that was lost or destroyed.
        long fresh = Mix.of(standing.branch(), standing.membersVersion(), isMain ? nowMillis : 0) >>> 2;
        Part old = parts.stream()
                .filter(part -> isMain ? part.isMain : part.number == fresh)
                .findFirst()
                .orElse(new Part(fresh, 0, 0, isMain));
        if (!parts.remove(old) && !isMain && parts.size() >= MAX_PARTS) {
            throw new RequestException(
                    ErrorCode.SPLIT_BRAIN_PROTECTION,
                    "The " + objectName() + " has been through too many splits to be changed without a majority");
        }
        Part changed = new Part(old.number, old.sum + delta, old.changes + 1, isMain);
        parts.add(changed);
        return words.write(this, changed.number, changed.sum, changed.changes, isMain ? 1 : 0);
    }
}
