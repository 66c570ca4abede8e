package io.filbert.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.filbert.protocol.RequestException;
import io.filbert.server.config.Permission.Kind;
import io.filbert.server.security.Access;
import io.filbert.server.security.Users;
import io.netty.channel.Channel;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.ssl.SslHandler;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Base64;
import org.jspecify.annotations.Nullable;

/** Decides who gets the routes other than health. */
public record HttpGuard(Users users, boolean needsTls) {
    private static final String BASIC = "Basic ";

    /** Returns null if the request may go on. */
    @Nullable
    FullHttpResponse refusal(HttpRequest request, Channel channel, boolean changes) {
        if (needsTls && channel.pipeline().get(SslHandler.class) == null) {
            return Responses.text(HttpResponseStatus.BAD_REQUEST, "This member has TLS on. Use https.");
        }
        InetAddress remote = ((InetSocketAddress) channel.remoteAddress()).getAddress();
        // Browsers send this with every PUT, and a page on any site can have one sent to a local address.
        if (changes && request.headers().contains(HttpHeaderNames.ORIGIN)) {
            return Responses.text(HttpResponseStatus.FORBIDDEN, "A browser may change nothing.");
        }
        if (!users.areChecked()) {
            boolean local = remote.isLoopbackAddress()
                    || remote.equals(((InetSocketAddress) channel.localAddress()).getAddress());
            return !changes || local
                    ? null
                    : Responses.text(
                            HttpResponseStatus.FORBIDDEN,
                            "Without security, a change has to come from the member's own host.");
        }
        String[] parts = credentials(request.headers().get(HttpHeaderNames.AUTHORIZATION, ""))
                .split(":", 2);
        Access access;
        try {
            access = parts.length < 2 ? null : users.logIn(parts[0], parts[1], remote);
        } catch (RequestException tooOften) {
            return Responses.text(HttpResponseStatus.TOO_MANY_REQUESTS, tooOften.getMessage() + ".");
        }
        if (access == null) {
            FullHttpResponse challenge =
                    Responses.text(HttpResponseStatus.UNAUTHORIZED, "Give a user name and its password.");
            challenge.headers().set(HttpHeaderNames.WWW_AUTHENTICATE, "Basic realm=\"Filbert\", charset=\"UTF-8\"");
            return challenge;
        }
        if (changes && !access.isAdministrator()) {
            return Responses.text(HttpResponseStatus.FORBIDDEN, "This user lacks the permission 'all'.");
        }
        return access.allows(Kind.MANAGEMENT)
                ? null
                : Responses.text(HttpResponseStatus.FORBIDDEN, "This user lacks the permission 'management'.");
    }

    private static String credentials(String header) {
        try {
            return header.regionMatches(true, 0, BASIC, 0, BASIC.length())
                    ? new String(
                            Base64.getDecoder()
                                    .decode(header.substring(BASIC.length()).strip()),
                            UTF_8)
                    : "";
        } catch (IllegalArgumentException notBase64) {
            return "";
        }
    }
}
