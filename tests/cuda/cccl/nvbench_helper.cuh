#pragma once

int elements_of_input();
