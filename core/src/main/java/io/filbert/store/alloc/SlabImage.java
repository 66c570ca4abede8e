package io.filbert.store.alloc;

import static java.util.Objects.requireNonNull;

import io.filbert.store.image.ImageInput;
import io.filbert.store.image.ImageOutput;
import java.io.IOException;
import java.util.IdentityHashMap;
import java.util.stream.Stream;

/**
 * Saves and loads the slab pages of a space. A full page is known only to the space, so one pass serves all allocators.
 *
 * <pre>
 * page: | number: 4 | its class, among all of the space: 4 | used slots: 4 | bitmap's address: 8 |
 * </pre>
 */
public final class SlabImage {
    private static final int END = -1;

    private SlabImage() {}

    public static void save(Space space, ImageOutput out) throws IOException {
        IdentityHashMap<SlabClass, Integer> numbers = new IdentityHashMap<>();
        space.slabs.forEach(slabs -> Stream.of(slabs.classes).forEach(one -> numbers.put(one, numbers.size())));
        for (int number = 0; number < space.pageCount(); number++) {
            Page page = space.page(number);
            if (page != null) {
                out.writeInt(number);
                out.writeInt(requireNonNull(numbers.get(page.owner)));
                out.writeInt(page.usedSlots);
                out.writeLong(page.bitmapAddress);
            }
        }
        out.writeInt(END);
    }

    public static void load(Space space, ImageInput in) throws IOException {
        for (int number; (number = in.readInt()) != END; ) {
            int classNumber = in.readInt();
            int classCount = space.slabs.get(0).classes.length;
            Slabs slabs = space.slabs.get(classNumber / classCount);
            slabs.attach(number, slabs.classes[classNumber % classCount], in.readInt(), in.readLong());
        }
    }
}
