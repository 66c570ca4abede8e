package io.filbert.server.structure.flake;

import io.filbert.object.StoredObject;
import io.filbert.object.StoredObjects;
import io.filbert.server.engine.Engine;
import io.filbert.server.structure.shared.BlockSettings;

/** The id generators on this member. */
final class Generators extends StoredObjects<BlockSettings, Generator> {
    private static final int TYPE_CODE = 8;

    /** When this member started, last discarded a generator's entry, or last took a partition over. Ids may have been given up to then. */
    volatile long forgotAtMillis;

    Generators(Engine engine) {
        super(
                engine.objects(),
                FlakeIdStructure.TYPE,
                TYPE_CODE,
                engine.directory(FlakeIdStructure.TYPE, BlockSettings::decode));
        forgotAtMillis = engine.objects().nowMillis();
    }

    @Override
    protected Generator create(StoredObject.Identity identity, BlockSettings settings) {
        return new Generator(this, identity, settings);
    }

    @Override
    protected boolean reconfigure(Generator generator, BlockSettings settings) {
        generator.follow(settings);
        return false;
    }

    /** The partition may have come without its entries. A layout with few node ids has only the time to go by then. */
    @Override
    protected void ownerChanged(int partition) {
        if (objects().isOwned(partition)) {
            forgotAtMillis = objects().nowMillis();
        }
    }
}
