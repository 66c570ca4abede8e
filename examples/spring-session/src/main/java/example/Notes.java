package example;

import jakarta.servlet.http.HttpSession;
import java.security.Principal;
import java.util.Set;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.context.event.EventListener;
import org.springframework.security.core.userdetails.User;
import org.springframework.security.core.userdetails.UserDetailsService;
import org.springframework.security.provisioning.InMemoryUserDetailsManager;
import org.springframework.security.web.csrf.CsrfToken;
import org.springframework.session.FindByIndexNameSessionRepository;
import org.springframework.session.events.SessionDestroyedEvent;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** Keeps a note in the session of each user who logs in. It is written for Hazelcast, and knows nothing of Filbert. */
@SpringBootApplication
@RestController
public class Notes {
    private final FindByIndexNameSessionRepository<?> sessions;

    Notes(FindByIndexNameSessionRepository<?> sessions) {
        this.sessions = sessions;
    }

    public static void main(String[] args) {
        SpringApplication.run(Notes.class, args);
    }

    @Bean
    static UserDetailsService users(@Value("${password}") String password) {
        return new InMemoryUserDetailsManager(
                User.withUsername("ann").password("{noop}" + password).build(),
                User.withUsername("bob").password("{noop}" + password).build());
    }

    @GetMapping(path = "/", produces = "text/plain")
    String read(Principal user, HttpSession session) {
        return user.getName() + ": " + session.getAttribute("note");
    }

    @PostMapping("/")
    void write(@RequestParam String note, HttpSession session) {
        session.setAttribute("note", note);
    }

    /** The ids of all sessions of this user. */
    @GetMapping("/sessions")
    Set<String> sessions(Principal user) {
        return sessions.findByPrincipalName(user.getName()).keySet();
    }

    @PostMapping("/timeout")
    void timeout(@RequestParam int seconds, HttpSession session) {
        session.setMaxInactiveInterval(seconds);
    }

    /** Every POST needs this as its parameter {@code _csrf}. */
    @GetMapping(path = "/csrf", produces = "text/plain")
    String csrf(CsrfToken token) {
        return token.getToken();
    }

    @EventListener
    void ended(SessionDestroyedEvent event) {
        LoggerFactory.getLogger(Notes.class).info("{} {}", event.getClass().getSimpleName(), event.getSessionId());
    }
}
