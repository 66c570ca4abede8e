package io.filbert.bench.rig;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** A changed Filbert that runs beside the plain one, so that the change is measured in one sitting. */
public final class Variant {
    @Option(names = "--variant", required = true, paramLabel = "NAME", description = "Its name in the tables.")
    String name = "";

    @Option(names = "--java-opts", paramLabel = "FLAGS", description = "JVM flags, after those of JAVA_OPTS.")
    String javaOpts = "";

    @Option(names = "--yaml", paramLabel = "LINE", description = "A line under the root key of its configuration.")
    List<String> yaml = new ArrayList<>();

    @Option(names = "--program", paramLabel = "FILE", description = "The bin/filbert of another checkout.")
    @Nullable
    Path program;
}
