// How the command line and the board write the outcomes' figures. A dash is a figure that does not exist.

export function hoursText(hours: number | null): string {
  if (hours === null) return "–";
  if (hours < 1 / 60) return `${Math.round(hours * 3_600)} s`;
  if (hours < 1) return `${Math.round(hours * 60)} min`;
  return hours < 48 ? `${hours.toFixed(1)} h` : `${(hours / 24).toFixed(1)} d`;
}

export const shareText = (share: number | null) => (share === null ? "–" : `${Math.round(share * 100)}%`);
