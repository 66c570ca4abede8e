package io.filbert.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.filbert.protocol.RequestException;
import io.filbert.server.config.Permission;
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
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Decides who gets the routes other than health. */
public record HttpGuard(Users users, boolean needsTls) {
    private static final String BASIC = "Basic ";
    private static final Pattern LOCAL_HOST = Pattern.compile("(?i)(localhost|[\\d.]+|\\[[\\da-f:.]+])(:\\d+)?");

    /** {@code refusal} is null if the request may go on. */
    record Verdict(@Nullable FullHttpResponse refusal, Viewer viewer) {}

    Verdict judge(HttpRequest request, Channel channel, boolean changes) {
        if (needsTls && channel.pipeline().get(SslHandler.class) == null) {
            return refuse(HttpResponseStatus.BAD_REQUEST, "This member has TLS on. Use https.");
        }
        InetAddress remote = ((InetSocketAddress) channel.remoteAddress()).getAddress();
        // Browsers send this with every PUT, and a page on any site can have one sent to a local address.
        if (changes && request.headers().contains(HttpHeaderNames.ORIGIN)) {
            return refuse(HttpResponseStatus.FORBIDDEN, "A browser may change nothing.");
        }
        if (!users.areChecked()) {
            InetAddress own = ((InetSocketAddress) channel.localAddress()).getAddress();
            if (changes && !remote.isLoopbackAddress() && !remote.equals(own)) {
                return refuse(
                        HttpResponseStatus.FORBIDDEN,
                        "Without security, a change has to come from the member's own host.");
            }
            // Any site can point its own name at loopback, and its pages could then read the answers.
            boolean showsKeys = needsTls
                    || !own.isLoopbackAddress()
                    || LOCAL_HOST
                            .matcher(request.headers().get(HttpHeaderNames.HOST, "localhost"))
                            .matches();
            return new Verdict(null, showsKeys ? Viewer.OF_ALL : Viewer.OF_NOTHING);
        }
        String[] parts = credentials(request.headers().get(HttpHeaderNames.AUTHORIZATION, ""))
                .split(":", 2);
        Access access;
        try {
            access = parts.length < 2 ? null : users.logIn(parts[0], parts[1], remote);
        } catch (RequestException tooOften) {
            return refuse(HttpResponseStatus.TOO_MANY_REQUESTS, tooOften.getMessage() + ".");
        }
        if (access == null) {
            FullHttpResponse challenge =
                    Responses.text(HttpResponseStatus.UNAUTHORIZED, "Give a user name and its password.");
            challenge.headers().set(HttpHeaderNames.WWW_AUTHENTICATE, "Basic realm=\"Filbert\", charset=\"UTF-8\"");
            return new Verdict(challenge, Viewer.OF_NOTHING);
        }
        if (changes && !access.isAdministrator()) {
            return refuse(HttpResponseStatus.FORBIDDEN, "This user lacks the permission 'all'.");
        }
        Viewer viewer = new Viewer(
                object -> access.allows(Kind.of(object.type()), object.name(), Permission.Action.READ),
                access.isUnrestricted());
        return access.allows(Kind.MANAGEMENT)
                ? new Verdict(null, viewer)
                : refuse(HttpResponseStatus.FORBIDDEN, "This user lacks the permission 'management'.");
    }

    private static Verdict refuse(HttpResponseStatus status, String reason) {
        return new Verdict(Responses.text(status, reason), Viewer.OF_NOTHING);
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
