package io.filbert.map;

import io.filbert.map.index.IndexImage;
import io.filbert.map.index.IndexSpec;
import io.filbert.store.image.ImageInput;
import io.filbert.store.image.ImageOutput;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeSet;

/** Saves and loads what a map knows of its entries: whether any has a deadline, its eviction's clock and its indexes. */
final class MapImage {
    private MapImage() {}

    static void save(Maps maps, GridMap map, ImageOutput out) throws IOException {
        out.writeBoolean(map.hasMeta);
        out.writeInt(map.evicts() ? map.usage().now() : 0);
        out.writeText(customAttributesOf(map));
        saveSpecs(map.addedIndexes, out);
        saveSpecs(map.indexSpecs(), out);
        IndexImage.save(maps, map, out);
    }

    static void load(Maps maps, GridMap map, ImageInput in) throws IOException {
        map.hasMeta |= in.readBoolean();
        int time = in.readInt();
        if (map.evicts()) {
            map.usage().resumeAt(time);
        }
        map.hasObsoleteRows = !in.readText().equals(customAttributesOf(map));
        maps.restoreIndexes(map, loadSpecs(in), loadSpecs(in));
        IndexImage.load(maps, map, in);
    }

    private static String customAttributesOf(GridMap map) {
        return new TreeSet<>(map.settings().customAttributes()).toString();
    }

    private static void saveSpecs(List<IndexSpec> specs, ImageOutput out) throws IOException {
        out.writeInt(specs.size());
        for (IndexSpec spec : specs) {
            out.writeArray(spec.toBytes());
        }
    }

    private static List<IndexSpec> loadSpecs(ImageInput in) throws IOException {
        List<IndexSpec> specs = new ArrayList<>();
        for (int count = in.readInt(); count > 0; count--) {
            specs.add(IndexSpec.read(ByteBuffer.wrap(in.readArray()).order(ByteOrder.LITTLE_ENDIAN)));
        }
        return List.copyOf(specs);
    }
}
