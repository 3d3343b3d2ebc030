/* Schemas from an instrumentation manifest. */
#include "base/bytes.h"
#include "base/number.h"
#include "base/text.h"
#include "source/etl/schema/private.h"

struct definition {
    size_t element;
    const void *parsed;
};

struct etl_manifest {
    struct xml_document document;
    struct dict keys; /* a kind, the provider's GUID, and a name */
    VEC(struct definition) definitions;
    struct buf key;
};

enum kind { PROVIDER, EVENT, TEMPLATE, MAP, STRING };
static const uint8_t no_guid[GUID_SIZE];

static struct str make_key(struct etl_manifest *manifest, enum kind kind, const uint8_t *guid, struct str name)
{
    manifest->key.len = 0;
    buf_char(&manifest->key, (char)kind);
    buf_bytes(&manifest->key, guid, GUID_SIZE);
    buf_add(&manifest->key, name);
    return buf_str(&manifest->key);
}

static void define(struct etl_manifest *manifest, enum kind kind, const uint8_t *guid, struct str name, size_t element)
{
    if (dict_add(&manifest->keys, make_key(manifest, kind, guid, name)) == manifest->definitions.count)
        VEC_PUSH(manifest->definitions, (struct definition){element, NULL});
}

static struct definition *look_up(struct etl_manifest *manifest, enum kind kind, const uint8_t *guid, struct str name)
{
    size_t number = dict_find(&manifest->keys, make_key(manifest, kind, guid, name));
    return number == NOT_FOUND ? NULL : &manifest->definitions.items[number];
}

static const struct xml_element *element_at(const struct etl_manifest *manifest, size_t index)
{
    return &manifest->document.elements.items[index];
}

static bool index_elements(struct etl_manifest *manifest)
{
    uint8_t guid[GUID_SIZE] = {0};
    bool has_provider = false;
    for (size_t i = 0; i < manifest->document.elements.count; i++) {
        const struct xml_element *element = element_at(manifest, i);
        uint64_t id, version = 0;
        if (str_is(element->name, "provider") && guid_parse(xml_attribute(element, "guid"), guid)) {
            define(manifest, PROVIDER, guid, STR(""), i);
            has_provider = true;
        } else if (str_is(element->name, "event") && parse_uint(xml_attribute(element, "value"), &id)) {
            parse_uint(xml_attribute(element, "version"), &version);
            uint64_t which[] = {id, version};
            define(manifest, EVENT, guid, BYTES_OF(which), i);
        } else if (str_is(element->name, "template")) {
            define(manifest, TEMPLATE, guid, xml_attribute(element, "tid"), i);
        } else if (str_is(element->name, "valueMap") || str_is(element->name, "bitMap")) {
            define(manifest, MAP, guid, xml_attribute(element, "name"), i);
        } else if (str_is(element->name, "string")) {
            define(manifest, STRING, no_guid, xml_attribute(element, "id"), i);
        }
    }
    return has_provider;
}

struct etl_manifest *manifest_parse(struct str xml, struct buf *problem)
{
    struct etl_manifest *manifest = NEW(struct etl_manifest);
    /* An editor that changes the encoding leaves the declaration as it was, so the bytes decide. */
    bool utf16 = xml.len >= 2 && (!xml.ptr[0] || !xml.ptr[1] || (uint8_t)xml.ptr[0] >= 0xFE);
    if (xml_parse(&manifest->document, xml, utf16 ? "UTF-16" : "UTF-8", problem)) {
        if (index_elements(manifest))
            return manifest;
        buf_puts(problem, "no provider with a GUID");
    } else if (!utf16 && utf8_valid_length(xml) < xml.len) {
        buf_puts(problem, ", and the file is not UTF-8; save it as UTF-8");
    }
    manifest_free(manifest);
    return NULL;
}

/* Follows a reference like $(string.ID). If the manifest lacks that string, the ID stands in only for a name. */
static struct str localised(struct etl_manifest *manifest, struct str text, bool is_name)
{
    if (!str_starts(text, "$(string.") || text.ptr[text.len - 1] != ')')
        return is_name || !str_starts(text, "$(") ? text : STR("");
    struct str id = {text.ptr + 9, text.len - 10};
    const struct definition *string = look_up(manifest, STRING, no_guid, id);
    if (!string)
        return is_name ? id : STR("");
    return xml_attribute(element_at(manifest, string->element), "value");
}

static const struct etl_map *find_map(struct etl_manifest *manifest, const uint8_t *guid, struct str name)
{
    struct definition *definition = name.len ? look_up(manifest, MAP, guid, name) : NULL;
    if (!definition || definition->parsed)
        return definition ? definition->parsed : NULL;
    struct arena *arena = &manifest->document.arena;
    const struct xml_element *parent = element_at(manifest, definition->element);
    struct etl_map *map = arena_alloc(arena, sizeof *map);
    *map = (struct etl_map){str_is(parent->name, "bitMap"), 0,
                            arena_zeroed(arena, parent->end - definition->element, sizeof *map->entries)};
    for (size_t i = definition->element + 1; i < parent->end; i = element_at(manifest, i)->end) {
        struct etl_map_entry *entry = &map->entries[map->count];
        entry->name =
            etl_name_copy(arena, localised(manifest, xml_attribute(element_at(manifest, i), "message"), true));
        map->count += parse_uint(xml_attribute(element_at(manifest, i), "value"), &entry->value);
    }
    etl_map_sort(map);
    definition->parsed = map;
    return map;
}

/* The position of a type's name, less its prefix, among `names`; 0 if it is not there. */
static unsigned type_number(struct str name, const char *names)
{
    struct str prefix = str_cut(&name, ':'), rest = str_of(names);
    for (unsigned number = 1; rest.len; number++)
        if (str_equal_nocase(str_word(&rest), name.len ? name : prefix))
            return number;
    return 0;
}

/* An extent is a number, or the name of an earlier field. */
static bool parse_extent(struct str text, const etl_fields *fields, enum etl_extent *how, uint16_t *number)
{
    uint64_t value;
    if (!text.len)
        return true;
    if (parse_uint(text, &value)) {
        *how = ETL_STATED;
        *number = (uint16_t)value;
        return value <= UINT16_MAX;
    }
    for (size_t i = fields->count - 1; i-- > 0;) {
        if (str_equal(fields->items[i].name, text)) {
            *how = ETL_IN_FIELD;
            *number = (uint16_t)i;
            return true;
        }
    }
    return false;
}

static bool parse_field(struct etl_manifest *manifest, const uint8_t *guid, const struct xml_element *element,
                        etl_fields *fields)
{
    static const char in_types[] =
        "UnicodeString AnsiString Int8 UInt8 Int16 UInt16 Int32 UInt32 Int64 UInt64 Float Double Boolean Binary GUID "
        "Pointer FILETIME SYSTEMTIME SID HexInt32 HexInt64 CountedUnicodeString CountedAnsiString - CountedBinary";
    static const char out_types[] =
        "string - - - - - - - - - - - boolean - - HexInt8 HexInt16 HexInt32 HexInt64 - - Port IPv4 IPv6 "
        "SocketAddress - - Xml - - NTSTATUS HResult - Json Utf8";
    struct etl_field *field = &VEC_LAST(*fields);
    field->name = xml_attribute(element, "name");
    field->type =
        str_is(element->name, "struct") ? ETL_STRUCT : type_number(xml_attribute(element, "inType"), in_types);
    field->format = metadata_format(type_number(xml_attribute(element, "outType"), out_types));
    field->map = find_map(manifest, guid, xml_attribute(element, "map"));
    return parse_extent(xml_attribute(element, "count"), fields, &field->count_is, &field->count) &&
           parse_extent(xml_attribute(element, "length"), fields, &field->length_is, &field->length);
}

static bool parse_template(struct etl_manifest *manifest, const uint8_t *guid, size_t template, etl_fields *fields)
{
    struct {
        size_t end;
        uint16_t owner, last;
    } levels[ETL_MAX_DEPTH + 1] = {{element_at(manifest, template)->end, ETL_NO_FIELD, ETL_NO_FIELD}};
    size_t depth = 0;
    for (size_t i = template + 1; i < levels[0].end;) {
        const struct xml_element *element = element_at(manifest, i);
        while (i >= levels[depth].end)
            depth--;
        bool nests = str_is(element->name, "struct");
        i = nests ? i + 1 : element->end;
        if (!nests && !str_is(element->name, "data"))
            continue;
        if (fields->count == ETL_MAX_FIELDS || (nests && depth == ETL_MAX_DEPTH))
            return false;
        if (depth && levels[depth].last == ETL_NO_FIELD)
            fields->items[levels[depth].owner].first_member = (uint16_t)fields->count;
        etl_fields_add(fields, &levels[depth].last);
        if (!parse_field(manifest, guid, element, fields))
            return false;
        if (nests) {
            levels[++depth].end = element->end;
            levels[depth].owner = (uint16_t)(fields->count - 1);
            levels[depth].last = ETL_NO_FIELD;
        }
    }
    return true;
}

static const struct etl_schema *template_schema(struct etl_manifest *manifest, const uint8_t *guid, struct str name)
{
    static const struct etl_schema no_fields = {0}, missing = {.opaque = true};
    struct definition *template = look_up(manifest, TEMPLATE, guid, name);
    if (!name.len || !template)
        return name.len ? &missing : &no_fields;
    if (!template->parsed) {
        etl_fields fields = {0};
        bool sound = parse_template(manifest, guid, template->element, &fields);
        template->parsed = sound ? etl_schema_new(&manifest->document.arena, &fields) : &missing;
        free(fields.items);
    }
    return template->parsed;
}

const struct etl_schema *manifest_find(struct etl_manifest *manifest, const uint8_t *guid, uint16_t id, uint8_t version)
{
    uint64_t which[] = {id, version};
    struct definition *definition = look_up(manifest, EVENT, guid, BYTES_OF(which));
    if (!definition || definition->parsed)
        return definition ? definition->parsed : NULL;
    struct arena *arena = &manifest->document.arena;
    const struct xml_element *event = element_at(manifest, definition->element);
    struct etl_schema *schema =
        arena_copy(arena, template_schema(manifest, guid, xml_attribute(event, "template")), sizeof *schema);
    schema->provider = manifest_provider(manifest, guid);
    schema->message = str_trim(localised(manifest, xml_attribute(event, "message"), false));
    schema->name = etl_name_copy(arena, xml_attribute(event, "symbol"));
    if (!schema->name.len)
        schema->name = etl_title(arena, xml_attribute(event, "task"), xml_attribute(event, "opcode"));
    definition->parsed = schema;
    return schema;
}

struct str manifest_provider(struct etl_manifest *manifest, const uint8_t *guid)
{
    const struct definition *provider = look_up(manifest, PROVIDER, guid, STR(""));
    return provider ? etl_name_copy(&manifest->document.arena,
                                    xml_attribute(element_at(manifest, provider->element), "name"))
                    : STR("");
}

void manifest_free(struct etl_manifest *manifest)
{
    if (!manifest)
        return;
    xml_free(&manifest->document);
    dict_free(&manifest->keys);
    free(manifest->definitions.items);
    buf_free(&manifest->key);
    free(manifest);
}
