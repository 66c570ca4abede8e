package io.filbert.server.security;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.channel.Channel;
import io.netty.channel.embedded.EmbeddedChannel;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LobbyTest {
    @Test
    void theOldestStrangerMakesRoom() {
        Lobby lobby = new Lobby(2);
        List<EmbeddedChannel> channels =
                Stream.generate(EmbeddedChannel::new).limit(4).toList();

        lobby.enter(channels.get(0));
        Lobby.leave(channels.get(0));
        channels.subList(1, 4).forEach(lobby::enter);

        assertThat(channels).extracting(Channel::isOpen).containsExactly(true, false, true, true);
    }
}
