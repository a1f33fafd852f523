import { join } from 'node:path';
import { namesIn, projectFolder } from '../store/project';

export const schedulesFolder = (home: string, root: string): string => join(projectFolder(home, root), 'schedules');

export const scheduleFiles = (folder: string): string[] => namesIn(folder).filter((name) => name.endsWith('.json'));
