package io.filbert.store;

import java.util.Arrays;

/**
 * Groups the items of a batch by shard, and keeps their order within each. A shard's lock and cursors then move to a
 * thread's cache once for several items. One thread uses an instance.
 */
public final class ShardOrder {
    /** What follows the last item. */
    public static final int END = -1;

    private final Store store;

    /** By shard, the item that was added last. */
    private final int[] lastItems;

    /** By item, the one that follows it. */
    private final int[] followers;

    private int first;
    private int last;
    private int count;

    public ShardOrder(Store store, int maxItems) {
        this.store = store;
        lastItems = new int[store.shards().size()];
        followers = new int[maxItems];
        clear();
    }

    /** Adds the next item; they are numbered from 0. */
    public void add(int partition) {
        int shard = store.shardOf(partition).number();
        int before = lastItems[shard] == END ? last : lastItems[shard];
        lastItems[shard] = count;
        insertAfter(before);
    }

    /** Adds an item that has no partition. It comes after all that were added before it. */
    public void addLast() {
        insertAfter(last);
    }

    public int first() {
        return first;
    }

    public int after(int item) {
        return followers[item];
    }

    /** Begins a batch. */
    public void clear() {
        Arrays.fill(lastItems, END);
        first = END;
        last = END;
        count = 0;
    }

    private void insertAfter(int before) {
        int item = count++;
        if (before == END) {
            first = item;
            followers[item] = END;
        } else {
            followers[item] = followers[before];
            followers[before] = item;
        }
        if (before == last) {
            last = item;
        }
    }
}
