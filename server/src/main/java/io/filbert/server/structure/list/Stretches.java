package io.filbert.server.structure.list;

import static java.util.Objects.requireNonNull;

import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/**
 * The stretches of a list's line in the list's order, each with the number of its items. It is a treap (Seidel and Aragon,
 * 1996) in which a node also counts the items below it.
 */
@SuppressWarnings("ReferenceEquality") // Nodes have no other equality.
final class Stretches {
    /** It reaches from a place to where the next one on the line begins. */
    static final class Stretch {
        final Place from;
        long items;

        private final int priority;
        private long total;
        private @Nullable Stretch parent;
        private @Nullable Stretch left;
        private @Nullable Stretch right;

        private Stretch(Place from, int priority) {
            this.from = from;
            this.priority = priority;
        }
    }

    /** It begins the line and the list, and is never removed. */
    final Stretch first = new Stretch(Place.FIRST, 0);

    private final SplittableRandom priorities = new SplittableRandom(0);
    private Stretch root = first;

    long items() {
        return root.total;
    }

    /** Adds an empty one. */
    Stretch addAfter(Stretch before, Place from) {
        Stretch added = new Stretch(from, priorities.nextInt());
        if (before.right == null) {
            before.right = added;
            added.parent = before;
        } else {
            Stretch next = leftmost(before.right);
            next.left = added;
            added.parent = next;
        }
        while (added.parent != null && added.priority > added.parent.priority) {
            raise(added);
        }
        return added;
    }

    void remove(Stretch stretch) {
        count(stretch, -stretch.items);
        while (stretch.left != null && stretch.right != null) {
            raise(stretch.left.priority > stretch.right.priority ? stretch.left : stretch.right);
        }
        replace(stretch, stretch.left != null ? stretch.left : stretch.right);
    }

    void count(Stretch stretch, long moreItems) {
        stretch.items += moreItems;
        for (Stretch node = stretch; node != null; node = node.parent) {
            node.total += moreItems;
        }
    }

    long itemsBefore(Stretch stretch) {
        long items = totalOf(stretch.left);
        for (Stretch node = stretch; node.parent != null; node = node.parent) {
            items += node.parent.right == node ? node.parent.total - node.total : 0;
        }
        return items;
    }

    /** The one that has the item with this index. */
    Stretch at(long index) {
        Stretch node = root;
        for (long rest = index; rest < totalOf(node.left) || rest >= totalOf(node.left) + node.items; ) {
            if (rest < totalOf(node.left)) {
                node = requireNonNull(node.left);
            } else {
                rest -= totalOf(node.left) + node.items;
                node = requireNonNull(node.right);
            }
        }
        return node;
    }

    @Nullable
    Stretch after(Stretch stretch) {
        if (stretch.right != null) {
            return leftmost(stretch.right);
        }
        Stretch node = stretch;
        while (node.parent != null && node.parent.right == node) {
            node = node.parent;
        }
        return node.parent;
    }

    /** Rotates a node above its parent. */
    private void raise(Stretch node) {
        Stretch parent = requireNonNull(node.parent);
        replace(parent, node);
        Stretch handedOver;
        if (parent.left == node) {
            handedOver = node.right;
            parent.left = handedOver;
            node.right = parent;
        } else {
            handedOver = node.left;
            parent.right = handedOver;
            node.left = parent;
        }
        if (handedOver != null) {
            handedOver.parent = parent;
        }
        parent.parent = node;
        node.total = parent.total;
        parent.total = totalOf(parent.left) + parent.items + totalOf(parent.right);
    }

    private void replace(Stretch old, @Nullable Stretch node) {
        if (old.parent == null) {
            root = requireNonNull(node);
        } else if (old.parent.left == old) {
            old.parent.left = node;
        } else {
            old.parent.right = node;
        }
        if (node != null) {
            node.parent = old.parent;
        }
    }

    private static Stretch leftmost(Stretch top) {
        Stretch node = top;
        while (node.left != null) {
            node = node.left;
        }
        return node;
    }

    private static long totalOf(@Nullable Stretch node) {
        return node == null ? 0 : node.total;
    }
}
