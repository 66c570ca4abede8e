package io.filbert.server.cli.oncall;

import io.filbert.server.cli.shared.Json;
import io.filbert.server.cli.shared.MemberHttp;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "list",
        description =
                "Show the whole cluster's maps and other objects, the largest first, with the settings that are not the built-in ones.")
public final class MapListCommand extends InquiryCommand {
    @Parameters(arity = "0..1", paramLabel = "NAME", description = NAME_HELP)
    String name = "*";

    @Option(names = "--cluster-name", paramLabel = "NAME", description = "Refuse a cluster that has another name.")
    @Nullable
    String clusterName;

    @Option(names = "--limit", paramLabel = "COUNT", description = "The rows, at most 10000. Default: 1000.")
    int limit = 1000;

    @Override
    String path() {
        return "/objects.json?limit=" + limit + "&name=" + encode(name);
    }

    @Override
    String ask(MemberHttp http) throws InterruptedException {
        return http.askAny("No answer", address -> {
            String text = http.fetch("GET", address, path());
            Object found =
                    clusterName == null ? null : Json.parse(text).fields().get("cluster");
            if (!Objects.equals(found, clusterName)) {
                throw new IOException("its cluster is '" + found + "'");
            }
            return text;
        });
    }

    @Override
    void print(Json report) {
        table(
                "NAME <TYPE ENTRIES BACKUPS MEMORY <SETTINGS",
                report.objects("objects")
                        .map(object -> List.of(
                                object.text("name"),
                                object.text("type"),
                                object.count("entries"),
                                object.count("backupEntries"),
                                object.size("bytes"),
                                settingsOf(object))));
        long more = report.number("objectCount") - report.list("objects").size();
        if (more > 0) {
            out().println("and " + more + " smaller ones");
        }
    }

    private static String settingsOf(Json object) {
        return object.texts("changedSettings")
                .map(key -> key + ": " + object.object("settings").text(key))
                .collect(Collectors.joining(", "));
    }
}
