package example;

import jakarta.servlet.http.HttpSession;
import java.io.Serializable;
import java.security.Principal;
import java.util.Objects;
import java.util.Set;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.security.web.csrf.CsrfToken;
import org.springframework.session.FindByIndexNameSessionRepository;
import org.springframework.ui.Model;
import org.springframework.validation.BindingResult;
import org.springframework.validation.Errors;
import org.springframework.validation.ValidationUtils;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.servlet.mvc.support.RedirectAttributes;
import org.springframework.web.servlet.view.RedirectView;

@RestController
class Pages {
    public record Choice(String product) implements Serializable {}

    private final Catalog catalog;
    private final ObjectProvider<FindByIndexNameSessionRepository<?>> sessions;

    Pages(Catalog catalog, ObjectProvider<FindByIndexNameSessionRepository<?>> sessions) {
        this.catalog = catalog;
        this.sessions = sessions;
    }

    @GetMapping(path = "/", produces = "text/plain")
    String cart(Principal user, HttpSession session, Model model) {
        Object notice = model.getAttribute("errors") instanceof Errors errors
                ? errors.getAllErrors().get(0).getDefaultMessage()
                : model.asMap().getOrDefault("notice", "");
        return notice + user.getName() + ": " + cartIn(session).products();
    }

    @PostMapping("/")
    RedirectView add(Choice choice, BindingResult errors, HttpSession session, RedirectAttributes next) {
        ValidationUtils.rejectIfEmpty(errors, "product", "required", "Choose a product. ");
        if (errors.hasErrors()) {
            next.addFlashAttribute("errors", errors);
        } else {
            session.setAttribute("cart", cartIn(session).with(choice.product()));
            next.addFlashAttribute("notice", "Added " + choice.product() + ". ");
        }
        return new RedirectView("/");
    }

    @GetMapping("/prices/{product}")
    int price(@PathVariable String product) {
        return catalog.priceOf(product);
    }

    @PostMapping("/prices/{product}")
    void setPrice(@PathVariable String product, @RequestParam int cents) {
        catalog.setPrice(product, cents);
    }

    @GetMapping(path = "/cheapest", produces = "text/plain")
    String cheapest() {
        return catalog.cheapest();
    }

    /** The ids of all sessions of this user. It needs Spring Session, which the profile {@code jcache} leaves out. */
    @GetMapping("/sessions")
    Set<String> sessions(Principal user) {
        return sessions.getObject().findByPrincipalName(user.getName()).keySet();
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

    private static Cart cartIn(HttpSession session) {
        return Objects.requireNonNullElse((Cart) session.getAttribute("cart"), Cart.EMPTY);
    }
}
