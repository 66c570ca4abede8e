package io.filbert.server.cli.shared;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import org.junit.jupiter.api.Test;

class MemberHttpTest {
    @Test
    void theNextPortDoesNotAnswerForANamedMember() {
        MemberHttp http = new MemberHttp(new ConnectionOptions());
        MemberHttp.Question<String> down = address -> {
            throw new IOException("down");
        };

        assertThatThrownBy(() -> http.askAny("None", down)).hasMessageContaining("127.0.0.1:5702");
        assertThatThrownBy(() -> http.ofNamedMember().askAny("None", down))
                .hasMessage("None; tried 127.0.0.1:5701 (down)");
    }
}
