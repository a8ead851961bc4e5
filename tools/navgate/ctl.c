#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/utf8.h"
#include "host/limits.h"
#include "navgate/ctl/fields.h"
#include "navgate/login.h"
#include "navgate/terminal.h"

static bool is_request(const ProtobufCFieldDescriptor *body) {
    return body && body->flags & PROTOBUF_C_FIELD_FLAG_ONEOF &&
           body->id != NAVGATE__V1__REQUEST__BODY_AUTHENTICATE;
}

static bool needs_room(const ProtobufCFieldDescriptor *body) {
    return body->id != NAVGATE__V1__REQUEST__BODY_RELOAD;
}

static int list_requests(const invocation *call) {
    const ProtobufCMessageDescriptor *type = &navgate__v1__request__descriptor;
    cJSON *all = cJSON_CreateObject();
    for (const ProtobufCFieldDescriptor *body = type->fields; body < type->fields + type->n_fields;
         body++) {
        if (!is_request(body))
            continue;
        cJSON *forms = message_forms(body->descriptor);
        cJSON_AddItemToObject(all, body->name, forms);
        if (call->json)
            continue;
        printf("%s%s%s%s\n", style(stdout, STYLE_BOLD), body->name, style(stdout, STYLE_PLAIN),
               needs_room(body) ? " ROOM" : "");
        for (const cJSON *form = forms->child; form; form = form->next)
            printf("    %s=%s\n", form->string, form->valuestring);
    }
    call->json ? print_json(all) : cJSON_Delete(all);
    return EXIT_SUCCESS;
}

// A room may be called "a=b", but one that starts like a field was surely left out.
static bool is_room_name(const ProtobufCMessageDescriptor *body_type, const char *text) {
    for (unsigned i = 0; i < body_type->n_fields; i++) {
        size_t size = strlen(body_type->fields[i].name);
        if (strncmp(text, body_type->fields[i].name, size) != 0)
            continue;
        bool starts_path = field_is_nested(&body_type->fields[i]) && text[size] == '.';
        if (text[size] == '=' || (starts_path && strchr(text, '=')))
            return false;
    }
    return utf8_is_text((const uint8_t *)text, strlen(text));
}

static bool fill_request(const invocation *call, NavgateRequest *request, problem *why) {
    const char *name = call->operands.items[0];
    const ProtobufCFieldDescriptor *kind =
        protobuf_c_message_descriptor_get_field_by_name(request->base.descriptor, name);
    if (!is_request(kind))
        return FAIL(why, "there is no request \"%s\"; \"navgate ctl list\" shows them", name);
    ProtobufCMessage *body = message_new(kind->descriptor);
    navgate_set_body(request, name, body);
    uint32_t next = 1;
    if (needs_room(kind)) {
        if (call->operands.count < 2 || !is_room_name(kind->descriptor, call->operands.items[1]))
            return FAIL(why, "%s needs a room's name, in UTF-8, before its fields", name);
        request->room = memory_format("%s", call->operands.items[next++]);
    }
    for (; next < call->operands.count; next++)
        if (!message_assign(body, call->operands.items[next], why))
            return FAIL_WITHIN(why, "%s", name);
    return true;
}

typedef struct conversation {
    const invocation *call;
    bool answered, following;
    int64_t events_left;
    int status;
} conversation;

static void show_reply(const invocation *call, const NavgateReply *reply) {
    cJSON *result = message_to_json(&reply->base);
    cJSON_DeleteItemFromObject(result, "id");
    cJSON_DeleteItemFromObject(result, "reason");
    if (!*reply->detail)
        cJSON_DeleteItemFromObject(result, "detail");
    if (call->json) {
        print_json(result);
        return;
    }
    const cJSON *only = result->child && !result->child->next ? result->child : NULL;
    print_outline(stdout, cJSON_IsObject(only) ? only : result, 0);
    cJSON_Delete(result);
}

static void on_failure(void *context, const navgate_error *error) {
    conversation *talk = context;
    if (talk->status != EXIT_SUCCESS)
        return;
    if (error->failure == NAVGATE_MISUSE)
        talk->status = command_misuse(talk->call, "%s", error->text);
    else if (error->failure == NAVGATE_TLS_FAILED)
        talk->status = command_fail(talk->call, "%s (--server-name, --ca-file)", error->text);
    else
        talk->status = command_fail(talk->call, "%s", error->text);
}

static void save_snapshot(conversation *talk, ProtobufCBinaryData data) {
    const char *path = option_text(talk->call, "file");
    problem why;
    if (!file_write_privately(path, data.data, data.len, &why))
        talk->status = command_fail(talk->call, "%s", why.text);
    else
        show_reply(talk->call, &(NavgateReply)NAVGATE__V1__REPLY__INIT);
}

static void on_reply(void *context, const NavgateReply *reply, const navgate_error *error) {
    conversation *talk = context;
    talk->answered = true;
    if (error)
        on_failure(talk, error);
    else if (reply->body_case == NAVGATE__V1__REPLY__BODY_SNAPSHOT &&
             option_text(talk->call, "file"))
        save_snapshot(talk, reply->snapshot->data);
    else
        show_reply(talk->call, reply);
}

static void on_event(void *context, const NavgateEvent *event) {
    conversation *talk = context;
    if (!talk->following)
        return;
    talk->following = --talk->events_left != 0 && event->body_case != NAVGATE_EVENT(CLOSED);
    cJSON *shown = message_to_json(&event->base);
    if (talk->call->json) {
        print_json(shown);
        return;
    }
    print_event(stdout, shown);
    cJSON_Delete(shown);
}

static bool goes_on(const conversation *talk) {
    return talk->status == EXIT_SUCCESS && (!talk->answered || talk->following);
}

static void converse(conversation *talk, login *access, const NavgateRequest *request) {
    access->options.context = talk;
    access->options.on_event = on_event;
    access->options.on_failure = on_failure;
    navgate_error error;
    navgate_connection *control = navgate_connect_control(&access->options, access->secret, &error);
    if (!control) {
        on_failure(talk, &error);
        return;
    }
    // Watching comes first if it can, so as not to miss the request's own events.
    const NavgateRequest *watch = NAVGATE_REQUEST(request->room, watch_room);
    bool creates = request->body_case == NAVGATE__V1__REQUEST__BODY_CREATE_ROOM ||
                   request->body_case == NAVGATE__V1__REQUEST__BODY_IMPORT_ROOM;
    if (talk->following && !creates)
        navgate_request(control, watch, NULL, NULL, NULL);
    navgate_request(control, request, on_reply, talk, NULL);
    if (talk->following && creates)
        navgate_request(control, watch, NULL, NULL, NULL);
    while (goes_on(talk) && fflush(stdout) == 0 && navgate_wait(control, -1))
        ;
    if (goes_on(talk) && navgate_ended(control))
        on_failure(talk, navgate_ended(control));
    navgate_close(control);
}

static int send_request(const invocation *call, const NavgateRequest *request) {
    conversation talk = {.call = call, .events_left = -1};
    if (!option_integer(call, "count", 1, INT64_MAX, &talk.events_left))
        return EXIT_USAGE;
    talk.following = option_text(call, "follow") || talk.events_left > 0 ||
                     request->body_case == NAVGATE__V1__REQUEST__BODY_WATCH_ROOM;
    if (talk.following && (request->body_case == NAVGATE__V1__REQUEST__BODY_RELOAD ||
                           request->body_case == NAVGATE__V1__REQUEST__BODY_CLOSE_ROOM))
        return command_misuse(call, "%s leaves no room to follow", call->operands.items[0]);
    login access;
    talk.status = login_read(call, &access);
    if (talk.status == EXIT_SUCCESS)
        converse(&talk, &access, request);
    login_free(&access);
    return talk.status;
}

// An export may close its room, so the place for its file is tried first.
static bool can_save(const char *path, problem *why) {
    char *trial = memory_format("%s.trial", path), *inside = memory_format("%s/.", path);
    bool ok = (access(inside, F_OK) != 0 || FAIL(why, "%s: it is a folder; name a file", path)) &&
              file_write_privately(trial, NULL, 0, why) && unlink(trial) == 0;
    free(trial);
    free(inside);
    return ok;
}

static int send_with_file(const invocation *call, NavgateRequest *request) {
    const char *path = option_text(call, "file");
    problem why;
    file_bytes file;
    if (!path)
        return send_request(call, request);
    if (request->body_case == NAVGATE__V1__REQUEST__BODY_EXPORT_ROOM)
        return can_save(path, &why) ? send_request(call, request)
                                    : command_fail(call, "%s", why.text);
    if (request->body_case != NAVGATE__V1__REQUEST__BODY_IMPORT_ROOM)
        return command_misuse(call, "--file is only for export_room and import_room");
    if (!file_read(path, EXPORT_LIMIT, &file, &why))
        return command_fail(call, "%s", why.text);
    free(request->import_room->data.data);
    request->import_room->data = (ProtobufCBinaryData){file.size, file.data};
    return send_request(call, request);
}

static int run(const invocation *call) {
    if (strcmp(call->operands.items[0], "list") == 0)
        return list_requests(call);
    NavgateRequest *request = (NavgateRequest *)message_new(&navgate__v1__request__descriptor);
    problem why;
    int status = fill_request(call, request, &why) ? send_with_file(call, request)
                                                   : command_misuse(call, "%s", why.text);
    navgate_free(request);
    return status;
}

static const command ctl = {
    .name = "ctl",
    .summary = "Send a control request to a running daemon, or follow a room's events",
    .operands = "REQUEST [ROOM] [FIELD=VALUE]...",
    .min_operands = 1,
    .max_operands = ANY_NUMBER,
    .details =
        "\"navgate ctl list\" shows every request with its fields. Lengths are metres,\n"
        "speeds metres per second and times milliseconds, in results too. watch_room\n"
        "prints a line for each event until the room closes.\n"
        "A field within a field is OUTER.INNER=VALUE, or LIST.0.INNER=VALUE in a list.\n"
        "OUTER and LIST also take JSON, as --json prints it. Naming a list again adds to it.",
    .example = "navgate ctl create_room match-1 map=arena\n"
               "navgate ctl spawn_agent match-1 agent_id=1 position=5,0,10 speed=5\n"
               "navgate ctl move_agent match-1 agent_id=1 strategy=nav_move target=15,0,10\n"
               "navgate ctl export_room match-1 --file match-1.snapshot\n"
               "navgate ctl watch_room match-1 --json",
    .options =
        (const command_option[]){
            LOGIN_OPTIONS,
            {"follow", NULL, "Go on to print the room's events", 'f'},
            {"count", "EVENTS", "Follow, and stop after this many events", 'n'},
            {"file", "FILE", "Where export_room saves the room, and import_room finds it", 0},
            {0},
        },
    .has_json = true,
    .run = run,
};
REGISTER_COMMAND(ctl)
