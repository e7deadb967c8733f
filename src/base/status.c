#include "base/status.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

char *pr_get_message(void)
{
    static _Thread_local char message[PR_MESSAGE_SIZE];
    return message;
}

void pr_set_message(const char *format, ...)
{
    char text[PR_MESSAGE_SIZE] = "";
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    memcpy(pr_get_message(), text, sizeof text);
}
