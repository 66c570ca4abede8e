package io.filbert.e2e.client;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.filbert.client.ClientBuilder;
import io.filbert.client.FilbertClient;
import io.filbert.e2e.harness.MemberProcess;
import java.time.Duration;
import java.util.concurrent.CompletionStage;

/** Filbert's own client, pointed at one of the test's members. */
public final class OwnClients {
    private OwnClients() {}

    public static ClientBuilder builder(MemberProcess member) {
        return FilbertClient.builder()
                .addresses(member.address())
                .clusterName(member.clusterName())
                .connectTimeout(Duration.ofSeconds(30));
    }

    static <T> T join(CompletionStage<T> stage) {
        return stage.toCompletableFuture().orTimeout(60, SECONDS).join();
    }
}
